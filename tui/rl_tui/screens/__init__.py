"""The main screen, its keys, and the dialogs behind them."""
