"""The exercises and their answers. The list `EXERCISES` in `lesson03.py` holds tutorial 03's: 3.1, 3.2 and so on."""
