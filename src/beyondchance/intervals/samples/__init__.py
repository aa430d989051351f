"""One model's rows, or two models' together, in the forms that interval methods take."""
