"""The numbers that turn span scores into a decision and two probabilities."""

from keras_qa.config.base import Frozen


class Calibration(Frozen):
    """A row's *null score* is the log odds of "no answer" against its best span.

    The defaults are what an unfitted model gets: its own probabilities, taken at face value.
    """

    fitted: bool = False
    abstains: bool = True  # false for a model that never saw an unanswerable question
    rejects_windows: bool = False  # it may still have learned slot 0, from long contexts' windows without the answer
    threshold: float = 0.0  # abstain when the null score is above this
    min_confidence: float = 0.0  # or when the answer's confidence is below this: a precision target sets it
    # Logistic weights on the features in `keras_qa.inference.verdicts`:
    unanswerable: tuple[float, float] = (0.5, 0.0)  # P(the text has no answer)
    correct: tuple[float, float, float] = (1.0, 0.0, 0.0)  # P(the best span is exact, given that there is an answer)

    @property
    def knows_slot_zero(self) -> bool:
        return self.abstains or self.rejects_windows
