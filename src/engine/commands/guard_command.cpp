#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "commands/commands.h"
#include "io/errors.h"

namespace tsvm {

int run_guard(const Arguments& arguments) {
    if (arguments.size() < 2) throw InputError("usage: --guard DESCRIPTOR PROGRAM ARGUMENT...");
    // The lifeline moves to a low number, which select() can always watch.
    constexpr int kLifeline = 3;
    const int given = std::stoi(arguments[0]);
    if (given != kLifeline && (dup2(given, kLifeline) < 0 || close(given) != 0)) throw InputError("no lifeline");
    fcntl(kLifeline, F_SETFD, FD_CLOEXEC);
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);

    // These signals arrive only inside pselect(), so none is missed.
    static volatile sig_atomic_t told_to_stop = 0;
    sigset_t watched, before;
    sigemptyset(&watched);
    for (int number : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) {
        sigaddset(&watched, number);
        signal(number, [](int received) { told_to_stop = told_to_stop || received != SIGCHLD; });
    }
    sigprocmask(SIG_BLOCK, &watched, &before);

    const pid_t child = fork();
    if (child < 0) throw std::runtime_error(std::string("cannot start a process: ") + std::strerror(errno));
    setpgid(child, child);  // on both sides of the fork, so that neither has to wait
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &before, nullptr);
        std::vector<char*> argv;
        for (size_t k = 1; k < arguments.size(); ++k) argv.push_back(const_cast<char*>(arguments[k].c_str()));
        argv.push_back(nullptr);
        execv(argv[0], argv.data());
        std::fprintf(stderr, "cannot run %s: %s\n", argv[0], std::strerror(errno));
        _exit(127);
    }

    for (bool watching = true; watching && !told_to_stop;) {
        fd_set closed;
        FD_ZERO(&closed);
        FD_SET(kLifeline, &closed);
        siginfo_t ended{};
        watching = pselect(kLifeline + 1, &closed, nullptr, nullptr, nullptr, &before) < 0 && errno == EINTR &&
                   waitid(P_PID, static_cast<id_t>(child), &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
                   ended.si_pid == 0;
    }
    kill(-child, SIGKILL);
    int status = 0;
    waitpid(child, &status, 0);
    if (!WIFSIGNALED(status)) return WEXITSTATUS(status);
    signal(WTERMSIG(status), SIG_DFL);  // die as the child did
    sigprocmask(SIG_SETMASK, &before, nullptr);
    raise(WTERMSIG(status));
    return 128 + WTERMSIG(status);
}

}  // namespace tsvm
