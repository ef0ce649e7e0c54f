"""Does the synthetic data give real people away?"""
