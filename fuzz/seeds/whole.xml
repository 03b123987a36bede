<!-- A chain that uses each part of MJCF that Sinew reads. Licence: that of Sinew. -->
<mujoco model="features">
<compiler eulerseq="zYx"/>
<default>
<joint range="-40 50" axis="0 1 0"/>
<geom size="0.02 0.1" contype="0" conaffinity="0"/>
<default class="tilted">
<joint axis="1 1 0" ref="10"/>
<site pos="0.04 0.01 -0.05"/>
<default class="roller">
<geom type="cylinder" size="0.03" euler="0 10 80"/>
</default>
</default>
<default class="flesh">
<general gaintype="muscle" biastype="muscle" dyntype="muscle"
gainprm="0.75 1.05 321 200 0.5 1.6 1.5 1.3 1.2" biasprm="0.75 1.05 321 200 0.5 1.6 1.5 1.3 1.2"/>
</default>
</default>
<worldbody>
<site name="top" pos="0.03 0.01 1.2"/>
<body name="first" pos="0 0 1" euler="10 20 -15">
<joint name="swing"/>
<joint name="sway" axis="1 0 0" pos="0 0.02 0.03"/>
<joint name="drop" type="slide" axis="0 0 1" range="-0.02 0.03" ref="0.01"/>
<geom name="knob" size="0.04"/>
<site name="beside" pos="0.1 0 0"/>
<site name="first_end" pos="0.02 0 -0.15"/>
<body name="second" pos="0 0 -0.3" axisangle="1 2 3 25" childclass="tilted">
<joint name="bend"/>
<geom name="roller" class="roller" quat="1 1 0 0"/>
<site name="behind" pos="-0.1 0 0"/>
<site name="second_end"/>
<frame pos="0 0.01 -0.2" xyaxes="1 0.2 0 0 1 0.3">
<geom name="ring" type="cylinder" fromto="0.05 -0.1 0.05 0.06 0.1 0.05" size="0.01"/>
<site name="in_ring" pos="0.055 0 0.052"/>
<body name="third" zaxis="0.2 0.1 1">
<joint name="echo"/>
<geom/>
<site name="third_end"/>
<body name="fourth" pos="0 0 -0.1" quat="2 0.3 0 0.1">
<joint name="held"/><joint type="ball" range="0 30"/>
<geom/>
<site name="tip" pos="0 0.02 -0.1"/>
</body>
</body>
</frame>
</body>
</body>
<body><freejoint/><geom mesh="m"/></body></worldbody><asset><mesh file="m.stl" scale="1 -1 1"/></asset>
<equality>
<joint joint1="echo" joint2="bend" polycoef="0.1 0.5 -0.2 0.1 0.05"/>
<joint joint1="held" polycoef="0.2 0 0 0 0"/>
</equality>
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
</mujoco>
