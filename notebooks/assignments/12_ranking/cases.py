RIGHT = {
    "top_three": """
from sklearn.metrics import dcg_score, ndcg_score
grades, scores = check.numbers("top_three").values()
gains = [2**grades - 1]
def traded(i, j):
    return [[scores[{i: j, j: i}.get(n, n)] for n in range(6)]]
top_three = {
    "DCG": dcg_score(gains, [scores], k=3),
    "NDCG": ndcg_score(gains, [scores], k=3),
    "NDCG after the best swap": max(
        ndcg_score(gains, traded(i, j), k=3) for i in range(6) for j in range(i)
    ),
}
""",
    "tied_ndcg": """
import itertools, math
def tied_ndcg(grades, scores, k):
    def dcg(page):
        return sum((2**grade - 1) / math.log2(n + 2) for n, grade in enumerate(page[:k]))
    ties = [grades[scores == score].tolist() for score in sorted(set(scores), reverse=True)]
    pages = [sum(parts, ()) for parts in itertools.product(*map(itertools.permutations, ties))]
    return np.mean([dcg(page) for page in pages]) / dcg(sorted(grades, reverse=True))
""",
    "any_lambdas": """
def any_lambdas(metric, grades, scores):
    def value(scores):
        return metric([grade for _, grade in sorted(zip(scores, grades), reverse=True)])
    def pair_lambda(i, j):
        traded = list(scores)
        traded[i], traded[j] = traded[j], traded[i]
        side = np.sign(grades[i] - grades[j])
        lead = side * (scores[i] - scores[j])
        return side * abs(value(traded) - value(scores)) / (1 + np.exp(lead))
    return [sum(pair_lambda(i, j) for j in range(len(grades))) for i in range(len(grades))]
""",
    "mean_over_queries": """
def mean_over_queries(metric, grades, scores, qid):
    pages = {}
    for _, grade, query in sorted(zip(-scores, grades, qid)):
        pages.setdefault(query, []).append(grade)
    return sum(map(metric, pages.values())) / len(pages)
""",
}

WRONG = {
    "top_three": {
        "not sorted by score": ("gains = gains[np.argsort(-scores)]", ""),
        "lowest score first": ("-scores", "scores"),
        "grade for gain": ("2.0**grades - 1", "grades"),
        "natural logarithm": ("np.log2", "np.log"),
        "ideal from the top three": (
            "np.sort(gains)[::-1] @ discounts",
            "np.sort(gains[:3])[::-1] @ discounts[:3]",
        ),
        "change for new value": ("(dcg + change)", "change"),
    },
    "tied_ndcg": {
        "ties left in listed order": (
            "shared[np.argsort(-scores)]",
            'gains[np.argsort(-scores, kind="stable")]',
        ),
        "ties left in reverse order": (
            "shared[np.argsort(-scores)]",
            'gains[np.argsort(scores, kind="stable")[::-1]]',
        ),
        "ties broken by grade": (
            "shared[np.argsort(-scores)]",
            "gains[np.lexsort([-grades, -scores])]",
        ),
        "grades averaged": (
            "gains[scores == score].mean()",
            "2 ** grades[scores == score].mean() - 1",
        ),
        "ideal from averaged gains": ("np.sort(gains)", "np.sort(shared)"),
        "cut-off ignored": ("discounts =", "k = len(grades)\n    discounts ="),
        "cut off before averaging": (
            "    shared =",
            "    top = np.argsort(-scores, kind='stable')[:k]\n"
            "    scores = np.where(np.isin(range(len(scores)), top), scores, -1)\n    shared =",
        ),
    },
    "any_lambdas": {
        "metric ignored": ("pair_lambda = stake", "pair_lambda = 1"),
        "signed change": ("abs(", "("),
        "sign of the exponent": ("scores[i] - scores[j]", "scores[j] - scores[i]"),
        "worse result left out": ("lambdas[j] -= pair_lambda", ""),
        "order taken for position": ("np.argsort(order)", "order"),
        "row number taken for position": ("np.argsort(order)", "range(len(order))"),
        "left in ranked order": ("return lambdas", "return lambdas[order]"),
    },
    "mean_over_queries": {
        "grades of other queries": ("grades[rows]", "grades"),
        "queries weighted by size": ("np.unique(qid)", "qid"),
        "lowest score first": ("-scores", "scores"),
    },
}
