"""The parts of a report. Each turns a study into sentences, tables and charts."""
