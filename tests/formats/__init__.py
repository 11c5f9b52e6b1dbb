"""What users have stored with a release. The files in the folders here never change."""
