"""What is graded: classes, their order, tile scale and review rules."""
