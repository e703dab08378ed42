<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<gxl xmlns="http://www.gupro.de/GXL/gxl-1.0.dtd">
<graph role="graph" edgeids="false" edgemode="directed" id="five">
  <attr name="$version"><string>curly</string></attr>
  <node id="n0"/>
  <node id="n1"/>
  <node id="n2"/>
  <node id="n3"/>
  <node id="n4"/>
  <node id="n5"/>
  <node id="n6"/>
  <node id="n7"/>
  <node id="n8"/>
  <node id="n9"/>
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
  <edge from="n6" to="n6"><attr name="label"><string>type:Philosopher</string></attr></edge>
  <edge from="n6" to="n6"><attr name="label"><string>flag:thinks</string></attr></edge>
  <edge from="n6" to="n6"><attr name="label"><string>id:dan</string></attr></edge>
  <edge from="n7" to="n7"><attr name="label"><string>type:Fork</string></attr></edge>
  <edge from="n8" to="n8"><attr name="label"><string>type:Philosopher</string></attr></edge>
  <edge from="n8" to="n8"><attr name="label"><string>flag:thinks</string></attr></edge>
  <edge from="n8" to="n8"><attr name="label"><string>id:eve</string></attr></edge>
  <edge from="n9" to="n9"><attr name="label"><string>type:Fork</string></attr></edge>
  <edge from="n0" to="n1"><attr name="label"><string>left</string></attr></edge>
  <edge from="n0" to="n3"><attr name="label"><string>right</string></attr></edge>
  <edge from="n2" to="n3"><attr name="label"><string>left</string></attr></edge>
  <edge from="n2" to="n5"><attr name="label"><string>right</string></attr></edge>
  <edge from="n4" to="n5"><attr name="label"><string>left</string></attr></edge>
  <edge from="n4" to="n7"><attr name="label"><string>right</string></attr></edge>
  <edge from="n6" to="n7"><attr name="label"><string>left</string></attr></edge>
  <edge from="n6" to="n9"><attr name="label"><string>right</string></attr></edge>
  <edge from="n8" to="n9"><attr name="label"><string>left</string></attr></edge>
  <edge from="n8" to="n1"><attr name="label"><string>right</string></attr></edge>
</graph>
</gxl>
