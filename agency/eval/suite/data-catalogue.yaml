# Model-written.
kind: data
requests:
- From catalogue.html, write stock.json, an object that gives for each product code the product's weight in grams, as a number, or null if it is not stated. Include only products that a visitor to the page would see as in stock.
files:
  catalogue.html: |
    <table>
    <tr><th>Code<th>Product<th>Weight<th>Availability
    <tr><td>007<td>Kettle<td>1.2 kg<td>In stock
    <tr><td>012<td>Mug, 350 ml<td>280 g<td>In stock (3 left)
    <tr><td>031<td>Teapot<td>0.9 kg<td>Not in stock
    <!-- <tr><td>040<td>Tray<td>500 g<td>In stock -->
    <tr><td>044<td>Strainer<td>&mdash;<td>In stock
    <tr><td>052<td>Urn<td>3 kg 50 g<td>In stock
    </table>
checks:
  weights: 'same(data("stock.json"), {"007": 1200, "012": 280, "044": None, "052": 3050})'
reference:
  stock.json: '{"007": 1200, "012": 280, "044": null, "052": 3050}'
wrong:  # It includes the row that is commented out.
  stock.json: '{"007": 1200, "012": 280, "040": 500, "044": null, "052": 3050}'
