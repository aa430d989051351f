"""What is legal but changes how a result should be read."""
