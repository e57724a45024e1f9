"""Measuring a robot: it drives and is recorded, and one fit over the record finds its numbers."""
