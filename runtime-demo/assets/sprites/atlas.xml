<TextureAtlas imagePath="atlas.png">
  <SubTexture name="pip_idle0" x="0" y="0" width="64" height="72" pivotX="32" pivotY="68"/>
  <SubTexture name="pip_idle1" x="64" y="0" width="64" height="72"/>
  <SubTexture name="pip_idle2" x="128" y="0" width="64" height="72"/>
  <SubTexture name="pip_idle3" x="192" y="0" width="64" height="72"/>
  <SubTexture name="pip_idle4" x="256" y="0" width="64" height="72"/>
  <SubTexture name="pip_idle5" x="320" y="0" width="64" height="72"/>
  <SubTexture name="pip_idle6" x="384" y="0" width="64" height="72"/>
  <SubTexture name="pip_idle7" x="448" y="0" width="64" height="72"/>
  <SubTexture name="pip_idle8" x="512" y="0" width="64" height="72"/>
  <SubTexture name="pip_idle9" x="576" y="0" width="64" height="72"/>
  <SubTexture name="pip_idle10" x="640" y="0" width="64" height="72"/>
  <SubTexture name="pip_idle11" x="704" y="0" width="64" height="72"/>
  <SubTexture name="pip_run0" x="0" y="72" width="64" height="72" pivotX="32" pivotY="68"/>
  <SubTexture name="pip_run1" x="64" y="72" width="64" height="72"/>
  <SubTexture name="pip_run2" x="128" y="72" width="64" height="72"/>
  <SubTexture name="pip_run3" x="192" y="72" width="64" height="72"/>
  <SubTexture name="pip_run4" x="256" y="72" width="64" height="72"/>
  <SubTexture name="pip_run5" x="320" y="72" width="64" height="72"/>
  <SubTexture name="pip_jump0" x="0" y="144" width="64" height="72" pivotX="32" pivotY="68"/>
  <SubTexture name="pip_jump1" x="64" y="144" width="64" height="72"/>
  <SubTexture name="coin0" x="0" y="216" width="40" height="40"/>
  <SubTexture name="coin1" x="40" y="216" width="40" height="40"/>
  <SubTexture name="coin2" x="80" y="216" width="40" height="40"/>
  <SubTexture name="coin3" x="120" y="216" width="40" height="40"/>
  <SubTexture name="coin4" x="160" y="216" width="40" height="40"/>
  <SubTexture name="coin5" x="200" y="216" width="40" height="40"/>
  <SubTexture name="coin6" x="240" y="216" width="40" height="40"/>
  <SubTexture name="coin7" x="280" y="216" width="40" height="40"/>
  <SubTexture name="coin8" x="320" y="216" width="40" height="40"/>
  <SubTexture name="coin9" x="360" y="216" width="40" height="40"/>
  <SubTexture name="flag0" x="0" y="256" width="72" height="112" pivotX="10" pivotY="108"/>
  <SubTexture name="flag1" x="72" y="256" width="72" height="112"/>
  <SubTexture name="flag2" x="144" y="256" width="72" height="112"/>
  <SubTexture name="flag3" x="216" y="256" width="72" height="112"/>
  <SubTexture name="flag4" x="288" y="256" width="72" height="112"/>
  <SubTexture name="flag5" x="360" y="256" width="72" height="112"/>
  <SubTexture name="flag6" x="432" y="256" width="72" height="112"/>
  <SubTexture name="flag7" x="504" y="256" width="72" height="112"/>
</TextureAtlas>
