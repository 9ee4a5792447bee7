"""The open ground: loading it, saving it, and never losing its edits."""
