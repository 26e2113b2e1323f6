"""Searches through the schedules of lanes and threads."""
