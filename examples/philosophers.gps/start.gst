<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<gxl xmlns="http://www.gupro.de/GXL/gxl-1.0.dtd">
<graph role="graph" edgeids="false" edgemode="directed" id="start">
  <attr name="$version"><string>curly</string></attr>
  <node id="n0"/>
  <node id="n1"/>
  <node id="n2"/>
  <node id="n3"/>
  <node id="n4"/>
  <node id="n5"/>
  <edge from="n0" to="n0"><attr name="label"><string>type:Philosopher</string></attr></edge>
  <edge from="n0" to="n0"><attr name="label"><string>flag:thinks</string></attr></edge>
  <edge from="n0" to="n0"><attr name="label"><string>id:ann</string></attr></edge>
  <edge from="n1" to="n1"><attr name="label"><string>type:Fork</string></attr></edge>
  <edge from="n2" to="n2"><attr name="label"><string>type:Philosopher</string></attr></edge>
  <edge from="n2" to="n2"><attr name="label"><string>flag:thinks</string></attr></edge>
  <edge from="n2" to="n2"><attr name="label"><string>id:bob</string></attr></edge>
  <edge from="n3" to="n3"><attr name="label"><string>type:Fork</string></attr></edge>
  <edge from="n4" to="n4"><attr name="label"><string>type:Philosopher</string></attr></edge>
  <edge from="n4" to="n4"><attr name="label"><string>flag:thinks</string></attr></edge>
  <edge from="n4" to="n4"><attr name="label"><string>id:cat</string></attr></edge>
  <edge from="n5" to="n5"><attr name="label"><string>type:Fork</string></attr></edge>
  <edge from="n0" to="n1"><attr name="label"><string>left</string></attr></edge>
  <edge from="n0" to="n3"><attr name="label"><string>right</string></attr></edge>
  <edge from="n2" to="n3"><attr name="label"><string>left</string></attr></edge>
  <edge from="n2" to="n5"><attr name="label"><string>right</string></attr></edge>
  <edge from="n4" to="n5"><attr name="label"><string>left</string></attr></edge>
  <edge from="n4" to="n1"><attr name="label"><string>right</string></attr></edge>
</graph>
</gxl>
