<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" tiledversion="1.11.2" name="tiles" tilewidth="16" tileheight="16" tilecount="32" columns="8">
 <image source="tiles.png" width="128" height="64"/>
 <tile id="3">
  <properties>
   <property name="one_way" type="bool" value="true"/>
  </properties>
  <objectgroup draworder="index" id="2">
   <object id="1" x="0" y="0" width="16" height="5"/>
  </objectgroup>
 </tile>
 <tile id="4" type="bricks"/>
 <tile id="5" type="hazard">
  <objectgroup draworder="index" id="2">
   <object id="1" x="2" y="10" width="12" height="6"/>
  </objectgroup>
 </tile>
 <tile id="8" type="coin">
  <animation>
   <frame tileid="8" duration="130"/>
   <frame tileid="9" duration="130"/>
   <frame tileid="10" duration="130"/>
   <frame tileid="11" duration="130"/>
  </animation>
 </tile>
 <tile id="12" type="key"/>
 <tile id="14" type="exit"/>
 <tile id="15" type="exit"/>
 <tile id="16" type="hazard">
  <objectgroup draworder="index" id="2">
   <object id="1" x="0" y="7" width="16" height="9"/>
  </objectgroup>
  <animation>
   <frame tileid="16" duration="180"/>
   <frame tileid="17" duration="180"/>
   <frame tileid="18" duration="180"/>
   <frame tileid="19" duration="180"/>
  </animation>
 </tile>
 <tile id="20">
  <animation>
   <frame tileid="20" duration="160"/>
   <frame tileid="21" duration="160"/>
  </animation>
 </tile>
</tileset>
