"""What is written for people: words and templates, spreadsheets, and files to download."""
