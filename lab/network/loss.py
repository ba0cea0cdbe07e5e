"""What the network is trained for. Tensors are time by streams by bands."""

import torch
from torch import Tensor
from torch.nn import functional

from model import BANDS

COMPRESSION = 0.4  # of magnitudes
# A talker who is lost counts this much more than noise that is left, and more at a first syllable.
LOST_TALKER, LOST_ONSET = 1.5, 5.0
ONSET = 16  # decoded frames
SEGMENT, SEGMENT_STEP = 24, 8  # decoded frames; ESTOI takes 384 ms

# The centres of dsp/base/filterbank.h, and each band's part in the third octaves of ESTOI.
CENTRES_HZ = torch.cat([62.5 * torch.arange(1, 17), 1000 * 7.6 ** (torch.arange(1, 33) / 32)])
EDGES_HZ = 150 * 2 ** ((torch.arange(17) - 0.5) / 3)
WIDTHS_HZ = torch.gradient(CENTRES_HZ)[0][:, None]
THIRDS = ((EDGES_HZ - CENTRES_HZ[:, None]) / WIDTHS_HZ + 0.5).clamp(0, 1).diff()
assert len(THIRDS) == BANDS


def cost_of_loss(speaking: Tensor) -> Tensor:
    """`speaking` is time by streams. An onset follows a silence that began before this chunk."""
    spoke = functional.pad(speaking.cummax(0).values[:-ONSET], (0, 0, ONSET, 0))
    spoke = spoke.maximum(speaking[: ONSET // 2].amax(0))
    return (LOST_ONSET + spoke * (LOST_TALKER - LOST_ONSET))[..., None]


def magnitude_error(log_gains: Tensor, output: Tensor, target: Tensor, *, cost: Tensor) -> Tensor:
    """`output` and `target` are logarithms of magnitudes."""
    error = (COMPRESSION * (log_gains + output)).exp() - (
        COMPRESSION * target.minimum(output)
    ).exp()
    return (error.square() * torch.where(error < 0, cost, 1.0)).mean()


def intelligibility(log_gains: Tensor, output: Tensor, target: Tensor) -> Tensor:
    """ESTOI (Jensen and Taal, 2016) on band powers, with silent frames weighed out."""

    def segments(log_magnitudes: Tensor) -> Tensor:
        thirds = ((2 * log_magnitudes).exp() @ THIRDS + 1e-9).sqrt()
        return thirds.unfold(0, SEGMENT, SEGMENT_STEP)

    clean, heard = segments(target), segments(log_gains + output)
    speech = (clean.square().sum(2, keepdim=True) > 0.03).float()
    count = speech.sum(3, keepdim=True)
    speech = speech * (count > SEGMENT / 4)

    def normalised(rows: Tensor) -> Tensor:
        rows = (rows - (rows * speech).sum(3, keepdim=True) / count.clamp(min=1)) * speech
        rows = rows * (rows.square().sum(3, keepdim=True) + 1e-4).rsqrt()
        rows = rows - rows.mean(2, keepdim=True)
        return rows * (rows.square().sum(2, keepdim=True) + 1e-3).rsqrt()

    return (normalised(clean) * normalised(heard)).sum() / speech.sum().clamp(min=1)


def losses(
    band_logits: Tensor, frame_logits: Tensor, levels: Tensor, shares: Tensor, active: Tensor
) -> dict[str, Tensor]:
    """`levels` runs one frame longer than the rest. The first loss is the whole."""
    gain_logits, share_logits = band_logits.split([2, 3])
    now, past = functional.logsigmoid(gain_logits)
    ahead, behind = levels[:, 1:], levels[:, :-1]
    cost = cost_of_loss(active[..., 0])
    parts = {
        "error": magnitude_error(now, *ahead, cost=cost),
        "estoi": intelligibility(now, *ahead),
        "error_past": magnitude_error(past, *behind, cost=cost),
        "estoi_past": intelligibility(past, *behind),
        "shares": functional.binary_cross_entropy_with_logits(share_logits, shares),
        "active": functional.binary_cross_entropy_with_logits(frame_logits, active),
    }
    gains = 15 * (parts["error"] + parts["error_past"] / 2) - 2.2 * (
        parts["estoi"] + parts["estoi_past"] / 2
    )
    return {"loss": gains + 1.2 * parts["shares"] + 0.4 * parts["active"], **parts}
