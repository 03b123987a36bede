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
              <joint name="held"/>
              <geom/>
              <site name="tip" pos="0 0.02 -0.1"/>
            </body>
          </body>
        </frame>
      </body>
    </body>
  </worldbody>
  <equality>
    <joint joint1="echo" joint2="bend" polycoef="0.1 0.5 -0.2 0.1 0.05"/>
    <joint joint1="held" polycoef="0.2 0 0 0 0"/>
  </equality>
  <include file="features_tendons.xml"/>
</mujoco>
