// The page in the README. `typst compile --ppi 144 --ignore-system-fonts page.typ page.png` draws it.
#set page(width: 105mm, height: 95mm, margin: 12mm, numbering: "1")
#set text(10pt)

= Tides in a narrow estuary

A wave travels at $c = sqrt(g h)$, so the basin's own period is

$ T = (4 L) / sqrt(g h) $

#table(
  columns: 3,
  align: (left, right, right),
  inset: (x: 9pt, y: 4pt),
  stroke: none,
  table.hline(),
  [Station], [Depth (m)], [Range (m)],
  table.hline(stroke: 0.5pt),
  [Outer bar], [18.0], [3.1],
  [Old bridge], [6.5], [4.4],
  table.hline(),
)

== What the gauges show

- The range *grows* upstream.
- High water comes later:
  - by 20 minutes at springs,
  - by 35 minutes at neaps.
