<!-- Three links in space, with a slide, damping, armature and two muscles. No joint reaches a limit. -->
<mujoco model="swing">
  <option timestep="0.002"><flag contact="disable"/></option>
  <worldbody>
    <site name="front" pos="0.06 0 1.05"/>
    <site name="back" pos="-0.05 0.02 1.04"/>
    <body name="upper" pos="0 0 1">
      <joint name="flexion" axis="0 1 0" damping="0.3" armature="0.01"/>
      <joint name="abduction" axis="1 0 0" damping="0.2"/>
      <inertial pos="0.01 0.02 -0.15" mass="2" fullinertia="0.02 0.021 0.004 0.001 0.002 -0.001"/>
      <site name="upper_back" pos="-0.03 0 -0.15"/>
      <site name="upper_front" pos="0.04 0 -0.26"/>
      <body name="lower" pos="0 0 -0.3">
        <joint name="elbow" axis="0 1 0" damping="0.1"/>
        <inertial pos="0 -0.01 -0.12" mass="1.2" diaginertia="0.008 0.009 0.002"/>
        <site name="lower_front" pos="0.03 0 -0.08"/>
        <body name="tip" pos="0 0 -0.25">
          <joint name="slide" type="slide" axis="0 1 0" damping="20"/>
          <inertial pos="0.02 0 -0.05" mass="0.4" diaginertia="0.001 0.001 0.0005"/>
        </body>
      </body>
    </body>
  </worldbody>
  <tendon>
    <spatial name="flexor"><site site="front"/><site site="upper_front"/><site site="lower_front"/></spatial>
    <spatial name="extensor"><site site="back"/><site site="upper_back"/></spatial>
  </tendon>
  <actuator>
    <muscle name="flexor" tendon="flexor" force="150" lengthrange="0.34 0.46"/>
    <muscle name="extensor" tendon="extensor" force="200" lengthrange="0.13 0.19" timeconst="0.03 0.06" fpmax="1.1"/>
  </actuator>
</mujoco>
