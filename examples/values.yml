# A small dictionary for the articles in commentaries.csv. It shows the format, and measures nothing.
state:
  welfare: [sozial*, armut, pflege*, "*lohn", "*löhne"]
  ownership: [öffentlich* hand, staatlich*]
market: [wettbewerb*, unternehm*, bürokratie*, eigentum*]
order: [grenz*, polizei*, "*sicherheit"]
