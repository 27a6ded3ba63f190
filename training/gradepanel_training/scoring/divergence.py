from gradepanel.scoring.divergence import vote_shares

__all__ = ["vote_shares"]
