"""Deep zoom on the slide itself. Each open slide has a process of its own, which cuts its tiles."""
