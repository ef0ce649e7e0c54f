"""Four measures of disclosure risk, each against a holdout. See docs/attacks.md."""
