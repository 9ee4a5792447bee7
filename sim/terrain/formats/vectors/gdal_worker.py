"""The program that `gdal.py` starts. It answers pickled calls of pyogrio, and imports nothing of ours."""

import pickle
import sys
from operator import attrgetter

if __name__ == "__main__":
    calls, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    import pyogrio.raw

    while True:
        name, path, keywords = pickle.load(calls)
        try:
            answer = True, attrgetter(name)(pyogrio)(path, **keywords)
        except Exception as error:  # GDAL's have no common class
            answer = False, str(error)
        pickle.dump(answer, answers)
        answers.flush()
