"""Draws layers with a real QGIS. Run it with the Python that QGIS uses.

It reads a JSON list of views from standard input, each with a layer's `provider` and `source`, a
`crs`, a `box` in that and a `png` to write. For each it prints the share of pixels that were drawn,
and for a raster the value in the middle too.
"""

import json
import sys

from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsFillSymbol,
    QgsMapRendererSequentialJob,
    QgsMapSettings,
    QgsProject,
    QgsRasterLayer,
    QgsRectangle,
    QgsTiledSceneLayer,
    QgsTiledSceneWireframeRenderer,
)
from qgis.PyQt.QtCore import QSize
from qgis.PyQt.QtGui import QColor

PIXELS = 480


def open_layer(view):
    if view["provider"] == "wms":
        return QgsRasterLayer(view["source"], "ground", "wms")
    layer = QgsTiledSceneLayer(view["source"], "ground", view["provider"])
    if not view.get("textured"):
        look = {"color": "#e4ead8", "outline_color": "#4d6648", "outline_width": "0.05"}
        renderer = QgsTiledSceneWireframeRenderer()
        renderer.setFillSymbol(QgsFillSymbol.createSimple(look))
        layer.setRenderer(renderer)
    return layer


def middle_value(layer, crs, box):
    middle = QgsCoordinateTransform(crs, layer.crs(), QgsProject.instance()).transform(box.center())
    around = QgsRectangle.fromCenterAndSize(middle, 9, 9)
    return layer.dataProvider().block(1, around, 9, 9).value(4, 4)


def draw(view):
    layer = open_layer(view)
    assert layer.isValid(), view["source"]
    crs, box = QgsCoordinateReferenceSystem(view["crs"]), QgsRectangle(*view["box"])
    settings = QgsMapSettings()
    settings.setLayers([layer])
    settings.setDestinationCrs(crs)
    settings.setEllipsoid("EPSG:7030")
    settings.setOutputSize(QSize(PIXELS, PIXELS))
    settings.setExtent(box)
    settings.setBackgroundColor(QColor(0, 0, 0, 0))
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    picture = job.renderedImage()
    picture.save(view["png"])
    opacities = picture.constBits().asstring(4 * PIXELS**2)[3::4]
    found = {
        "drawn": 1 - opacities.count(0) / PIXELS**2,
        "errors": [e.message for e in job.errors()],
    }
    if view["provider"] == "wms":
        found["value"] = middle_value(layer, crs, box)
    return found


application = QgsApplication([], False)
application.initQgis()
print(json.dumps([draw(view) for view in json.load(sys.stdin)]), flush=True)
application.exitQgis()
