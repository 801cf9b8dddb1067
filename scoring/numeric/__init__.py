"""Operations on NumPy arrays that know nothing of text, and their serialisation."""
