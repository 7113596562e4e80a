"""The estimators behind TBIP and CPTM."""
