"""Every method by name. Adding one takes its own file and one line here."""

from stsrgl.errors import InputError
from stsrgl.methods import bsum, em
from stsrgl.methods.rivals import (
    boosted,
    correlation,
    denoising,
    gmrf,
    graph_recovery,
    interpolation,
    iterative_imputer,
    jisg,
    mds,
    similarity,
    smooth,
    softimpute,
    var,
)
from stsrgl.problem import Method

DEFAULT_METHOD = "em"
BOOK_FAMILIES = ("Similarity", "Smooth signals", "Graphical models")

METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        em.EM,
        bsum.BSUM,
        bsum.L_SUB,
        bsum.A_SUB,
        bsum.X_SUB,
        bsum.X_SUB_IDENTITY,
        gmrf.CGL,
        gmrf.GLE_MM,
        gmrf.NGL,
        smooth.GSP_LOG,
        smooth.GSP_L2,
        denoising.GL_LRSS,
        jisg.JISG,
        var.TISO,
        var.TIRSO,
        var.LEAST_SQUARES,
        softimpute.SOFTIMPUTE,
        graph_recovery.TVGS,
        graph_recovery.GRAPH_TIKHONOV,
        interpolation.INTERPOLATION,
        iterative_imputer.ITERATIVE_IMPUTER,
        boosted.LIGHTGBM,
        mds.MDS,
        similarity.DISTANCE_GRAPH,
        similarity.GAUSSIAN_GRAPH,
        similarity.KNN_GRAPH,
        correlation.FEATURE_CORRELATION,
        smooth.SMOOTH_LAPLACIAN,
        smooth.SMOOTH_ADJACENCY,
        smooth.FIXED_DEGREES,
        smooth.LOG_DEGREES,
        denoising.SMOOTH_DENOISING,
        correlation.CORRELATION,
        correlation.PARTIAL_CORRELATION,
        correlation.GLASSO,
        gmrf.LAPLACIAN_GLASSO,
        gmrf.SPARSE_GMRF,
    )
}


def find_method(name: str) -> Method:
    if not isinstance(name, str) or name not in METHODS:
        raise InputError(f"There is no method {name!r}. Use one of: {', '.join(METHODS)}.")
    return METHODS[name]
