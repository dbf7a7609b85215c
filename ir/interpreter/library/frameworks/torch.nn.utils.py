def weight_norm(module, *args, **options):
    return module


spectral_norm = remove_weight_norm = remove_spectral_norm = weight_norm
