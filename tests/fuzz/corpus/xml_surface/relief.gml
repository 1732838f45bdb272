<CityModel><gml:boundedBy><gml:Envelope srsName="urn:ogc:def:crs:EPSG::32633"/></gml:boundedBy>
<dem:TINRelief gml:id="hill"><dem:tin><gml:TriangulatedSurface>
<gml:Triangle><gml:exterior><gml:LinearRing><gml:posList>500000.001 5200000.002 10 500004.001 5200000.002 10 500004.001 5200003.002 14 500000.001 5200000.002 10 </gml:posList></gml:LinearRing></gml:exterior></gml:Triangle>
<gml:Triangle><gml:exterior><gml:LinearRing><gml:posList>500000.001 5200000.002 10 500004.001 5200003.002 14 500000.001 5200003.002 14 500000.001 5200000.002 10 </gml:posList></gml:LinearRing></gml:exterior></gml:Triangle>
</gml:TriangulatedSurface></dem:tin></dem:TINRelief></CityModel>
