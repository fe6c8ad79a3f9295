"""The answers to the lessons' "Your turn" cells, and their typical slips.

Each question brings its own numbers, so that its answer holds whatever a student has changed above.
"""

import numpy as np

from gbcourse.checks import Turn

TURNS = {
    "00 one cut": Turn(
        500,
        "Find each leaf's mean, then the four misses. Square them, and average.",
        {
            "That is the sum of the squared misses. Divide by the number of houses.": 2000,
            "You added the two leaves' errors. Average over all four houses.": 1000,
            "That is the average size of a miss. Square each one first.": 20,
            "That is the error with no cut. Each leaf predicts its own mean.": 4100,
        },
    ),
    "00 choose": Turn(
        "B",
        'Answer "A", "B" or "C".',
        {
            "Its two errors are close, but both are high: it underfits.": "A",
            "It is best on rows that it has seen, and those do not count.": "C",
        },
    ),
    "01 what is left": Turn(
        [-1, 1, -2, 2],
        "Each leaf predicts the mean of its two residuals. Take that off each of them.",
        {
            "Those are the stump's predictions. What do they leave?": [-2, -2, 4, 4],
            "The stump is added to F, so it comes off the residual y − F.": [-5, -3, 6, 10],
            "The signs are flipped. Take the prediction from the residual.": [1, -1, 2, -2],
        },
    ),
    "01 next target": Turn(
        lambda y, h1, h2, h3: y - (h1 + h2 + h3),
        "What does the ensemble predict so far, and how far is that from y?",
        {
            "That is the miss of the latest stump alone.": lambda y, h1, h2, h3: y - h3,
            "Learners are added, not averaged.": lambda y, h1, h2, h3: y - (h1 + h2 + h3) / 3,
            "That is F − y. The residual is y − F.": lambda y, h1, h2, h3: h1 + h2 + h3 - y,
            "That is the ensemble, F. What is left of y?": lambda y, h1, h2, h3: h1 + h2 + h3,
        },
        [dict(zip("yabc", np.array([[20.0, 3], [9, 9], [5, -4], [-2, 1]]), strict=True))],
    ),
    "02 small step": Turn(
        34,
        "Add a fifth of the learner's answer to the prediction, and then take that from y.",
        {
            "That is the new prediction. What is left of y?": 56,
            "You added the learner in full. Multiply it by the rate.": 10,
            "The rate scales the learner's answer, and not the residual.": 32,
        },
    ),
    "02 the fall": Turn(
        140,
        "Work out ν(2 − ν), multiply by the sum of h², and take that off the error.",
        {
            "That is the fall. What is left after it?": 60,
            "Half the step brings more than half the fall. Use the factor ν(2 − ν).": 160,
            "That is what rate 1 would leave.": 120,
        },
    ),
    "03 look up": Turn(
        lambda errors, count: errors[count - 1],
        "Which position holds the error of the model with one stump?",
        {"That model has one stump more: positions count from 0.": lambda e, count: e[count]},
        [{"errors": [9.0, 6.0, 4.0, 5.0, 7.0], "count": count} for count in (1, 3)],
    ),
    "03 diagnose": Turn(
        "more",
        'Answer "fewer", "more" or "keep".',
        {
            "A gap between the curves is no harm. Is the validation error rising?": "fewer",
            "The last round is the best so far, but has the curve stopped falling?": "keep",
        },
    ),
    "04 rounds waited": Turn(
        lambda errors: len(errors) - (np.argmin(errors) + 1),
        "Take the number of the best round from the number of the latest.",
        {
            "One too many: `argmin` counts from 0.": lambda e: len(e) - np.argmin(e),
            "That is the best round. How many came after it?": lambda e: np.argmin(e) + 1,
        },
        [{"errors": errors} for errors in ([9, 4, 6, 5, 7], [9, 7, 8, 6])],
    ),
    "04 two rules": Turn(
        [3, 7],
        "Ours keeps the best round seen. Theirs stops when a round beats none of the last three.",
        {
            "Ours halts at round 6, but then it rolls back.": [6, 7],
            "Round 6 beats round 4, so scikit-learn goes on.": [3, 6],
            "scikit-learn does not roll back.": [3, 3],
        },
    ),
    "05 a gradient": Turn(
        lambda y, F: (F - y) ** 3,
        "Use the chain rule: the power comes down, and then y − F has a slope of its own.",
        {
            "The sign is flipped. The slope of y − F in F is −1.": lambda y, F: (y - F) ** 3,
            "The quarter cancels the 4.": lambda y, F: 4 * (F - y) ** 3,
        },
        [{"y": np.array([3.0, 5.0, 10.0]), "F": np.full(3, 6.0)}],
    ),
    "05 absolute descent": Turn(
        [5.5, 5.5, 6.5],
        "Each prediction moves by the rate times the sign of its residual.",
        {
            "That is the move under squared error. Here only the sign counts.": [4.5, 5.5, 8],
            "You went uphill. Move against the slope.": [6.5, 6.5, 5.5],
            "Multiply the move by the rate.": [5, 5, 7],
        },
    ),
    "06 first stump": Turn(
        [20.25, 58.2],
        "Four people say no, and five say yes. Each leaf predicts its own mean age.",
        {
            'Give the leaf for "no" first.': [58.2, 20.25],
            "Those are the medians. Under squared error a leaf predicts its mean.": [15.5, 69],
        },
    ),
    "06 second stump": Turn(
        [7.133, -3.567],
        "Rows 5, 7 and 8 do not go to the gym. Average their residuals, and then the other six.",
        {
            'Give the leaf for "no" first.': [-3.567, 7.133],
            "Those are mean ages. This stump is fitted to the residuals.": [65.333, 29.333],
            "Those are the sums. A leaf predicts the mean.": [21.4, -21.4],
        },
    ),
    "07 pinball": Turn(
        [16, 2],
        "Find d = y − F for each day, and use the last line of the table.",
        {
            "The other way round: a high α minds guessing too low.": [4, 8],
            "Those are absolute errors. Weight each by α or by 1 − α.": [20, 10],
            "A loss is never negative here: α − 1 and d are both below zero.": [16, -2],
        },
    ),
    "07 log-cosh": Turn(
        lambda y, F: np.tanh(F - y),
        "The derivative of log u is u′ / u, and that of cosh is sinh.",
        {
            "That is the pseudo-residual. The gradient is minus that.": lambda y, F: np.tanh(y - F),
            "That is the slope of cosh. Now the logarithm.": lambda y, F: np.sinh(F - y),
        },
        [{"y": np.array([3.0, 5.5, 7.0]), "F": np.full(3, 6.0)}],
    ),
    "08 residual": Turn(
        [0.119, 0.881],
        "Put F through the sigmoid, and take the result from y.",
        {
            "Compare y with the probability, and not with the score.": [0.119, 3],
            "That is the gradient, p − y. The pseudo-residual is minus that.": [0.119, -0.881],
            "A negative score means a probability under one half.": [0.881, 0.119],
        },
    ),
    "08 newton": Turn(
        0.667,
        "Add up y − p over the three rows, and divide by the sum of p(1 − p).",
        {
            "That is the mean of y − p. Divide by the curvature, and not by the count.": 0.167,
            "Add up p(1 − p) over all three rows.": 2,
            "That is the exact best step. Newton's parabola gives a little less.": 0.693,
        },
    ),
    "09 bias and variance": Turn(
        [9, 2],
        "Bias compares the mean prediction with the truth; variance, with each prediction.",
        {
            "Square the bias.": [3, 2],
            "Variance is the spread round the mean prediction, not round the truth.": [9, 11],
            "Divide by all four, as for any mean squared error.": [9, 2.667],
        },
    ),
    "09 new weight": Turn(
        0.5,
        "Here ε is 0.2, so e^γ is 2. Double one weight, halve the others, and rescale.",
        {
            "Now rescale, so that the five weights sum to 1.": 0.4,
            "That is the weight of a row that the stump got right.": 0.125,
            "That is the stump's say, γ. Now use it to change the weights.": 0.693,
        },
    ),
    "10 depth": Turn(
        3,
        "Look for the term in which most features depend on one another.",
        {
            "The last two features are only added on, so other trees can see to them.": 5,
            "The last two terms can have trees of their own.": 4,
            "Stumps can add effects, but cannot multiply them.": 1,
        },
    ),
    "10 next year": Turn(
        100,
        "Follow year 15 down any tree. Which training year goes the same way at every cut?",
        {
            "A line would say that. What does a tree do beyond its last cut?": 150,
            "That is only the starting constant. The trees still answer.": 55,
        },
    ),
    "11 dependence": Turn(
        14,
        "Set a to 3 in every row, keep each row's own b, and average the three predictions.",
        {
            "That is the prediction for an average row. Average the predictions instead.": 12,
            "That is their sum. Divide by the number of rows.": 42,
        },
    ),
    "11 two features": Turn(
        [50, 20],
        "Reveal the area first, then the garage first, and average each feature's two credits.",
        {
            "That is each one's credit when it comes first. Average over both orders.": [40, 10],
            "That is each one's credit when it comes last. Average over both orders.": [60, 30],
            "That is one order. Average it with the other.": [40, 30],
        },
    ),
    "12 ndcg": Turn(
        0.797,
        "The two results are worth 1 and 3, and second place is discounted to 0.63.",
        {
            "That is the DCG. Divide by the DCG of the ideal order.": 2.893,
            "A result is worth 2^grade − 1, and not its grade.": 0.860,
        },
    ),
    "12 one pair": Turn(
        0.122,
        "Find the chance q of the wrong order, and multiply it by the change in NDCG.",
        {
            "That is q. Now weight it by what a swap would do to NDCG.": 0.881,
            "You used the chance of the right order. This pair is badly wrong.": 0.016,
            "That is what the swap is worth. Multiply it by q.": 0.138,
        },
    ),
    "13 gain": Turn(
        15.8,
        "Score each child and the parent as G² / (H + λ). The parent has G = −4 and H = 4.",
        {
            "Take off the parent's score.": 19,
            "Add λ to each of the three H.": 33.333,
            "The parent has a λ too.": 15,
            "That is the fall in loss. The gain leaves out the half.": 7.9,
        },
    ),
    "13 subtraction": Turn(
        2,
        "Subtract bin by bin, and then add up the first two bins.",
        {
            "That is the parent's. Take off the smaller child first.": 3,
            "That is the smaller child's.": 1,
            "That is the second bin alone. The first bin is on the left too.": -2,
        },
    ),
    "14 precision and recall": Turn(
        [0.25, 0.75],
        "Both have the frauds caught on top. Divide by the alarms, and then by the frauds.",
        {
            "The other way round: precision is about the alarms.": [0.75, 0.25],
            "Give them as fractions of 1, and not in per cent.": [25, 75],
        },
    ),
    "14 threshold": Turn(
        [0.1, 0.25],
        "Divide the cost of a false alarm by the two costs together.",
        {
            "The cost of a false alarm goes on top: dear misses call for a low bar.": [0.9, 0.75],
            "Those are the odds. Divide by the two costs together.": [0.111, 0.333],
        },
    ),
    "15 sort": Turn(
        "DBCA",
        "Work out G / H for each city, and give the four letters with nothing between them.",
        {
            "That is the order of G. Divide by H first.": "BDAC",
            "That has the same cuts, but start from the lowest G / H.": "ACBD",
        },
    ),
    "15 ordered": Turn(
        [50, 35, 50],
        "For each row, average the targets before it together with one imaginary row of 50.",
        {
            "Each of those has the row's own target in it.": [35, 50, 45],
            "The imaginary row stays in for every code.": [50, 20, 50],
            "That leaves out a row's own target, but uses later ones too.": [53.33, 33.33, 50],
        },
    ),
    "16 best iteration": Turn(
        [78, 58],
        "`best_iteration` counts from 0, and XGBoost keeps the trees that came after it.",
        {
            "`best_iteration` is a position, counted from 0.": [77, 57],
            "LightGBM would roll back. XGBoost keeps the extra trees.": [58, 58],
        },
    ),
    "16 objective": Turn(
        lambda y, F: (F - y, np.ones(len(y))),
        "Return the first and second derivatives of ½(y − F)² in F, each as an array.",
        {
            "That is the residual. The gradient is F − y.": lambda y, F: (y - F, np.ones(len(y))),
            "The half cancels the 2.": lambda y, F: (2 * (F - y), np.full(len(y), 2)),
        },
        [{"y": np.array([3.0, 5.0, 10.0]), "F": np.full(3, 6.0)}],
    ),
    "17 leak": Turn(
        "C",
        'Answer "A", "B" or "C".',
        {
            "Last week's rentals are known by the evening before.": "A",
            "The calendar is known in advance.": "B",
        },
    ),
    "17 margin": Turn(
        4,
        "Sort the ten distances. How far out is the eighth?",
        {
            "That would cover all ten. Eight are enough.": 30,
            "That would cover nine. Eight are enough.": 11,
            "That would cover only seven.": 2,
        },
    ),
}
