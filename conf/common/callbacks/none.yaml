# No progress bar, and no curve of the learning rate.
{}
