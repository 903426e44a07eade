"""The results that the manual names. They keep their meaning in every release, so they are checked
even in a workbook whose workings have since changed."""

_LISTED = """
    shown_n shown_t shown_z shown_y shown_error shown_residual shown_x shown_before shown_change
    shown_after final_w final_b final_original mean_error log_likelihood likelihood accuracy
    shown_mean_error shown_held_error shown_log_likelihood shown_likelihood shown_accuracy
    held_error derivation_likelihood derivation_log_likelihood derivation_error derivation_gradient
    derivation_batch_change derivation_batch_after derivation_sgd_change derivation_sgd_after
    sgd_n sgd_z sgd_y sgd_loglik sgd_error sgd_w sgd_b
    data_mean data_spread sample_y sample_class row_x row_t row_count row_probability
    batch_w batch_b batch_error batch_gradient surface_optimum
    fit_status fit_coef fit_se fit_z fit_p fit_odds fit_odds_low fit_odds_high fit_score
    fit_loglik fit_null_loglik fit_chi_square fit_chi_square_p fit_mcfadden fit_aic fit_bic
    fit_confusion fit_accuracy fit_precision fit_recall fit_specificity fit_auc
    fit_error fit_sgd_excess test_auc test_error test_accuracy
    case_logit case_odds case_probability case_low case_high case_class
    fit_vif fit_nagelkerke fit_hosmer fit_hosmer_p category_chi_square category_df category_p
    cost_total
    odds_from_p odds_logit_from_p odds_from_logit odds_p_from_logit function_value
    distribution_between quantile_value fitted_mu fitted_s
    exercise_marks exercise_key exercise_score log_first
"""
DOCUMENTED = frozenset(_LISTED.split())
