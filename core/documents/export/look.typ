#set document(title: sys.inputs.title)
#set page(paper: "a4", margin: 2.3cm, footer: context align(center, text(8.5pt, gray, counter(page).display())))
#set text(font: ("Carlito", "Calibri", "Liberation Sans", "Arial", "DejaVu Sans"), size: 10.5pt, fill: rgb("#1f2233"))
#set par(leading: 0.7em, spacing: 1.1em)
#set smartquote(enabled: false)
#show heading: set block(above: 1.5em, below: 0.8em)
#show heading.where(level: 1): set text(19pt)
#show heading.where(level: 2): set text(13.5pt)
// Many Chinese and Japanese fonts have no bold weight.
#show strong: it => {
  show regex("[\\p{Han}\\p{Hiragana}\\p{Katakana}\\p{Hangul}]+"): set text(stroke: 0.025em + rgb("#1f2233"))
  it
}
#show link: set text(rgb("#1d4ed8"))
#show raw.where(block: true): block.with(fill: luma(245), inset: 8pt, radius: 3pt, width: 100%)
#show quote.where(block: true): it => context {
  let side = if text.dir == rtl { "right" } else { "left" }
  block(stroke: ((side): 2pt + luma(200)), inset: ((side): 10pt, y: 3pt), it.body)
}
#set table(inset: (x: 0.6em, y: 0.55em), stroke: (x: none, y: 0.5pt + luma(200)))
#show table.cell.where(y: 0): strong
#show table: it => {
  show regex("\\S{25,}"): word => word.text.clusters().join(sym.zws)
  it
}
#set figure(numbering: none)
#show figure.caption: set text(9pt, luma(90))
#show image: it => context {
  let size = measure(it)
  box(scale(100% * calc.min(1, 14cm / size.width, 12cm / size.height), reflow: true, box(..size, it)))
}
#let horizontalrule = line(length: 100%, stroke: 0.5pt + luma(200))
#let divider() = horizontalrule

