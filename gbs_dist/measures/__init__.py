"""The measures, in a folder for each subject: from a Problem to Bounds and their witnesses."""
