"""Results for people. A layout makes a document of a result, and a renderer shows that."""
