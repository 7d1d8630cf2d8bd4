"""Reading and writing CSV files and workbooks as rows of text. Every table that a person brings is read here."""
