<mujocoinclude>
  <tendon>
    <spatial name="over_knob"><site site="top"/><geom geom="knob"/><site site="first_end"/></spatial>
    <spatial name="beside_knob"><site site="top"/><geom geom="knob" sidesite="beside"/><site site="first_end"/></spatial>
    <spatial name="over_roller"><site site="first_end"/><geom geom="roller" sidesite="behind"/><site site="third_end"/></spatial>
    <spatial name="through_ring"><site site="second_end"/><geom geom="ring" sidesite="in_ring"/><site site="tip"/></spatial>
    <spatial name="forked">
      <site site="top"/><site site="first_end"/>
      <pulley divisor="2"/><site site="first_end"/><site site="second_end"/>
      <pulley divisor="2"/><site site="first_end"/><site site="tip"/>
    </spatial>
    <spatial name="ligament"><site site="top"/><site site="tip"/></spatial>
  </tendon>
  <actuator>
    <muscle name="over" tendon="over_knob" force="50" lengthrange="0.1 1"/>
    <general name="beside" class="flesh" tendon="beside_knob" lengthrange="0.1 1"/>
    <general name="roll" class="flesh" tendon="over_roller" lengthrange="0.1 1"/>
    <general name="through" class="flesh" tendon="through_ring" lengthrange="0.1 1"/>
    <general name="fork" class="flesh" tendon="forked" lengthrange="0.1 1"/>
    <motor name="drive" joint="swing"/>
  </actuator>
</mujocoinclude>
