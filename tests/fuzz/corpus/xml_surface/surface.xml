<?xml version="1.0"?>
<LandXML>
<Units><Metric linearUnit="meter"/></Units>
<CoordinateSystem epsgCode="32633"/>
<Surfaces><Surface name="EG"><Definition><Pnts>
<P id="1">5200000.002 500000.001 10</P>
<P id="2">5200000.002 500004.001 10</P>
<P id="3">5200003.002 500004.001 14</P>
<P id="4">5200003.002 500000.001 14</P>
</Pnts><Faces>
<F>1 2 3</F>
<F>1 3 4</F>
<F i="1">1 2 4</F>
</Faces></Definition></Surface></Surfaces>
</LandXML>
