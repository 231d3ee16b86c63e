"""Writes openpyxl.xlsx in the current folder. It needs openpyxl."""

from datetime import date, datetime, time

from openpyxl import Workbook

book = Workbook()

plan = book.active
plan.title = "Plan"
for row in [
    ["2027 planı"],
    [],
    ["Cihaz Kimliği", "İş Adı", "Ünvan"],
    ["0040000001108170", "Işık, öğle", date(2027, 4, 3)],
    ["4000000011081700", True, datetime(1985, 12, 31, 6, 30)],
    [],
    [17, 1.5, time(6, 30)],
]:
    plan.append(row)

faulty = book.create_sheet("Hatalı")
faulty.sheet_state = "hidden"
for row in [["device_id", "name", "title"], [4000000011081700, "a"], ["b", "=1+1", "c"], ["d", "#N/A"]]:
    faulty.append(row)

book.save("openpyxl.xlsx")
