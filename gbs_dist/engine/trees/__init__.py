"""The search over decision trees. *Rules* say what may be asked, and *values* what is sought."""
