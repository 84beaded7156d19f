# No curves.
{}
