"""Reads and writes CSV files and workbooks as rows of text. Every imported table is read here."""
