"""What a lake holds, for those who have no question yet."""
