"""Captures: the bytes that packets stand for, in pcapng files."""
