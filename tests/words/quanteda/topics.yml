economy:
  tax: [tax*, income tax, tax cuts, carbon tax, "*cuts"]
  market:
    - free market
    - small firm?
    - market
welfare: [welfare state, public health, health care, public health care, health, wage*]
overlap: [tax the, the rich, rich tax, "*"]
order: [law and order, and, 15 percent]
