"""The steps that `Rewriter` puts together, and the models behind them."""
