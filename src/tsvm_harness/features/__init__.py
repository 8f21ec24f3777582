"""From texts and numbers to features. Nothing here sees a label."""
