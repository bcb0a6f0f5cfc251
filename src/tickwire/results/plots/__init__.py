"""Figures for papers, on Matplotlib."""
