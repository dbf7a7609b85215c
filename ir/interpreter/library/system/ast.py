def literal_eval(text):
    try:
        return eval(text, {})
    except NameError:
        raise ValueError("it is no literal") from None
