from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ErrorCode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ERROR_CODE_UNSPECIFIED: _ClassVar[ErrorCode]
    ERROR_CODE_MALFORMED: _ClassVar[ErrorCode]
    ERROR_CODE_ILLEGAL_POSITION: _ClassVar[ErrorCode]
    ERROR_CODE_ILLEGAL_MOVE: _ClassVar[ErrorCode]
    ERROR_CODE_OVER_LIMIT: _ClassVar[ErrorCode]
    ERROR_CODE_TIMED_OUT: _ClassVar[ErrorCode]
    ERROR_CODE_UNSUPPORTED: _ClassVar[ErrorCode]
    ERROR_CODE_INTERNAL: _ClassVar[ErrorCode]

class Column(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    COLUMN_UNSPECIFIED: _ClassVar[Column]
    COLUMN_FEN: _ClassVar[Column]
    COLUMN_EPD: _ClassVar[Column]
    COLUMN_MOVES: _ClassVar[Column]
    COLUMN_MOVES_SAN: _ClassVar[Column]
    COLUMN_MOVE_IDS: _ClassVar[Column]
    COLUMN_CHECKERS: _ClassVar[Column]
    COLUMN_PINNED: _ClassVar[Column]
    COLUMN_KING_ESCAPES: _ClassVar[Column]
    COLUMN_ATTACKS: _ClassVar[Column]
    COLUMN_PLAYED: _ClassVar[Column]
    COLUMN_PLAYED_SAN: _ClassVar[Column]
    COLUMN_PLAYED_STATUS: _ClassVar[Column]
    COLUMN_PLAYED_VERDICT: _ClassVar[Column]
    COLUMN_PLAYED_MATE_IN: _ClassVar[Column]
    COLUMN_MATERIAL: _ClassVar[Column]
    COLUMN_PIECE_COUNT: _ClassVar[Column]
    COLUMN_ZOBRIST: _ClassVar[Column]
    COLUMN_PLIES_PLAYED: _ClassVar[Column]
    COLUMN_MATE_PATTERNS: _ClassVar[Column]
    COLUMN_PLAYED_FAULT: _ClassVar[Column]
    COLUMN_PLAYED_FEN: _ClassVar[Column]
    COLUMN_FALSE_MARKS: _ClassVar[Column]
    COLUMN_DUALS: _ClassVar[Column]
    COLUMN_FIRST_DUAL: _ClassVar[Column]
    COLUMN_CAN_MATE: _ClassVar[Column]
    COLUMN_WHITE_HELPMATE: _ClassVar[Column]
    COLUMN_BLACK_HELPMATE: _ClassVar[Column]
    COLUMN_RESULT_AGREES: _ClassVar[Column]
    COLUMN_ROW: _ClassVar[Column]
    COLUMN_PLY: _ClassVar[Column]
    COLUMN_VERDICT: _ClassVar[Column]
    COLUMN_SIDE_TO_MOVE: _ClassVar[Column]
    COLUMN_LEGAL_MOVES: _ClassVar[Column]
    COLUMN_DRAWS: _ClassVar[Column]
    COLUMN_ODDITIES: _ClassVar[Column]
    COLUMN_LONE_KING: _ClassVar[Column]
    COLUMN_ERROR: _ClassVar[Column]
    COLUMN_ERROR_CODE: _ClassVar[Column]
    COLUMN_MATE_STATUS: _ClassVar[Column]
    COLUMN_MATE_IN: _ClassVar[Column]
    COLUMN_MATE_WITHIN: _ClassVar[Column]
    COLUMN_NONE_WITHIN: _ClassVar[Column]
    COLUMN_KEYS: _ClassVar[Column]
    COLUMN_KEYS_SAN: _ClassVar[Column]
    COLUMN_LINE: _ClassVar[Column]
    COLUMN_LINE_SAN: _ClassVar[Column]
    COLUMN_SOLUTION: _ClassVar[Column]
    COLUMN_PERFT: _ClassVar[Column]
    COLUMN_DIVIDE: _ClassVar[Column]
    COLUMN_COMMENT: _ClassVar[Column]
    COLUMN_CLOCK: _ClassVar[Column]
    COLUMN_EVAL: _ClassVar[Column]
    COLUMN_OUTCOME: _ClassVar[Column]
    COLUMN_OUTCOME_RESULT: _ClassVar[Column]
    COLUMN_TIMEOUT_RESULT: _ClassVar[Column]
    COLUMN_PLAYED_OUTCOME: _ClassVar[Column]
    COLUMN_PLAYED_DRAWS: _ClassVar[Column]
    COLUMN_PLAYED_PIECE: _ClassVar[Column]
    COLUMN_PLAYED_CAPTURE: _ClassVar[Column]
    COLUMN_PLAYED_PROMOTION: _ClassVar[Column]
    COLUMN_PLAYED_CASTLING: _ClassVar[Column]
    COLUMN_PLAYED_EN_PASSANT: _ClassVar[Column]
    COLUMN_NAGS: _ClassVar[Column]
    COLUMN_TIME_SPENT: _ClassVar[Column]
    COLUMN_SCORE: _ClassVar[Column]
    COLUMN_SCORE_MATE: _ClassVar[Column]
    COLUMN_PLAYED_SCORE: _ClassVar[Column]
    COLUMN_PLAYED_SCORE_MATE: _ClassVar[Column]
    COLUMN_GAME_UCI: _ClassVar[Column]
    COLUMN_GAME_SAN: _ClassVar[Column]
    COLUMN_GAME_MOVETEXT: _ClassVar[Column]
    COLUMN_GAME_CLOCKS: _ClassVar[Column]
    COLUMN_GAME_PLIES: _ClassVar[Column]
    COLUMN_PLAYED_RIGHT: _ClassVar[Column]
    COLUMN_PLIES_RIGHT: _ClassVar[Column]
    COLUMN_WDL: _ClassVar[Column]
    COLUMN_DTM: _ClassVar[Column]
    COLUMN_BEST_MOVES: _ClassVar[Column]
    COLUMN_PLAYED_WDL: _ClassVar[Column]

class Verdict(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    VERDICT_UNSPECIFIED: _ClassVar[Verdict]
    VERDICT_SAFE: _ClassVar[Verdict]
    VERDICT_CHECK: _ClassVar[Verdict]
    VERDICT_CHECKMATE: _ClassVar[Verdict]
    VERDICT_STALEMATE: _ClassVar[Verdict]
    VERDICT_ERROR: _ClassVar[Verdict]

class Draw(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DRAW_UNSPECIFIED: _ClassVar[Draw]
    DRAW_INSUFFICIENT_MATERIAL: _ClassVar[Draw]
    DRAW_FIFTY_MOVES: _ClassVar[Draw]
    DRAW_SEVENTY_FIVE_MOVES: _ClassVar[Draw]
    DRAW_THREEFOLD_REPETITION: _ClassVar[Draw]
    DRAW_FIVEFOLD_REPETITION: _ClassVar[Draw]

class Oddity(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ODDITY_UNSPECIFIED: _ClassVar[Oddity]
    ODDITY_MISSING_KING: _ClassVar[Oddity]
    ODDITY_CASTLING_RIGHT_DROPPED: _ClassVar[Oddity]
    ODDITY_EN_PASSANT_DROPPED: _ClassVar[Oddity]
    ODDITY_PAWN_ON_BACK_RANK: _ClassVar[Oddity]
    ODDITY_TOO_MUCH_MATERIAL: _ClassVar[Oddity]
    ODDITY_IMPOSSIBLE_CHECK: _ClassVar[Oddity]
    ODDITY_NULL_MOVE: _ClassVar[Oddity]

class Color(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    COLOR_UNSPECIFIED: _ClassVar[Color]
    COLOR_WHITE: _ClassVar[Color]
    COLOR_BLACK: _ClassVar[Color]

class Role(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ROLE_UNSPECIFIED: _ClassVar[Role]
    ROLE_PAWN: _ClassVar[Role]
    ROLE_KNIGHT: _ClassVar[Role]
    ROLE_BISHOP: _ClassVar[Role]
    ROLE_ROOK: _ClassVar[Role]
    ROLE_QUEEN: _ClassVar[Role]
    ROLE_KING: _ClassVar[Role]

class Keys(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    KEYS_UNSPECIFIED: _ClassVar[Keys]
    KEYS_SHORTEST: _ClassVar[Keys]
    KEYS_ALL: _ClassVar[Keys]
    KEYS_ONE: _ClassVar[Keys]

class MateStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    MATE_STATUS_UNSPECIFIED: _ClassVar[MateStatus]
    MATE_STATUS_FOUND: _ClassVar[MateStatus]
    MATE_STATUS_NONE: _ClassVar[MateStatus]
    MATE_STATUS_UNKNOWN: _ClassVar[MateStatus]
    MATE_STATUS_PROVEN: _ClassVar[MateStatus]
ERROR_CODE_UNSPECIFIED: ErrorCode
ERROR_CODE_MALFORMED: ErrorCode
ERROR_CODE_ILLEGAL_POSITION: ErrorCode
ERROR_CODE_ILLEGAL_MOVE: ErrorCode
ERROR_CODE_OVER_LIMIT: ErrorCode
ERROR_CODE_TIMED_OUT: ErrorCode
ERROR_CODE_UNSUPPORTED: ErrorCode
ERROR_CODE_INTERNAL: ErrorCode
COLUMN_UNSPECIFIED: Column
COLUMN_FEN: Column
COLUMN_EPD: Column
COLUMN_MOVES: Column
COLUMN_MOVES_SAN: Column
COLUMN_MOVE_IDS: Column
COLUMN_CHECKERS: Column
COLUMN_PINNED: Column
COLUMN_KING_ESCAPES: Column
COLUMN_ATTACKS: Column
COLUMN_PLAYED: Column
COLUMN_PLAYED_SAN: Column
COLUMN_PLAYED_STATUS: Column
COLUMN_PLAYED_VERDICT: Column
COLUMN_PLAYED_MATE_IN: Column
COLUMN_MATERIAL: Column
COLUMN_PIECE_COUNT: Column
COLUMN_ZOBRIST: Column
COLUMN_PLIES_PLAYED: Column
COLUMN_MATE_PATTERNS: Column
COLUMN_PLAYED_FAULT: Column
COLUMN_PLAYED_FEN: Column
COLUMN_FALSE_MARKS: Column
COLUMN_DUALS: Column
COLUMN_FIRST_DUAL: Column
COLUMN_CAN_MATE: Column
COLUMN_WHITE_HELPMATE: Column
COLUMN_BLACK_HELPMATE: Column
COLUMN_RESULT_AGREES: Column
COLUMN_ROW: Column
COLUMN_PLY: Column
COLUMN_VERDICT: Column
COLUMN_SIDE_TO_MOVE: Column
COLUMN_LEGAL_MOVES: Column
COLUMN_DRAWS: Column
COLUMN_ODDITIES: Column
COLUMN_LONE_KING: Column
COLUMN_ERROR: Column
COLUMN_ERROR_CODE: Column
COLUMN_MATE_STATUS: Column
COLUMN_MATE_IN: Column
COLUMN_MATE_WITHIN: Column
COLUMN_NONE_WITHIN: Column
COLUMN_KEYS: Column
COLUMN_KEYS_SAN: Column
COLUMN_LINE: Column
COLUMN_LINE_SAN: Column
COLUMN_SOLUTION: Column
COLUMN_PERFT: Column
COLUMN_DIVIDE: Column
COLUMN_COMMENT: Column
COLUMN_CLOCK: Column
COLUMN_EVAL: Column
COLUMN_OUTCOME: Column
COLUMN_OUTCOME_RESULT: Column
COLUMN_TIMEOUT_RESULT: Column
COLUMN_PLAYED_OUTCOME: Column
COLUMN_PLAYED_DRAWS: Column
COLUMN_PLAYED_PIECE: Column
COLUMN_PLAYED_CAPTURE: Column
COLUMN_PLAYED_PROMOTION: Column
COLUMN_PLAYED_CASTLING: Column
COLUMN_PLAYED_EN_PASSANT: Column
COLUMN_NAGS: Column
COLUMN_TIME_SPENT: Column
COLUMN_SCORE: Column
COLUMN_SCORE_MATE: Column
COLUMN_PLAYED_SCORE: Column
COLUMN_PLAYED_SCORE_MATE: Column
COLUMN_GAME_UCI: Column
COLUMN_GAME_SAN: Column
COLUMN_GAME_MOVETEXT: Column
COLUMN_GAME_CLOCKS: Column
COLUMN_GAME_PLIES: Column
COLUMN_PLAYED_RIGHT: Column
COLUMN_PLIES_RIGHT: Column
COLUMN_WDL: Column
COLUMN_DTM: Column
COLUMN_BEST_MOVES: Column
COLUMN_PLAYED_WDL: Column
VERDICT_UNSPECIFIED: Verdict
VERDICT_SAFE: Verdict
VERDICT_CHECK: Verdict
VERDICT_CHECKMATE: Verdict
VERDICT_STALEMATE: Verdict
VERDICT_ERROR: Verdict
DRAW_UNSPECIFIED: Draw
DRAW_INSUFFICIENT_MATERIAL: Draw
DRAW_FIFTY_MOVES: Draw
DRAW_SEVENTY_FIVE_MOVES: Draw
DRAW_THREEFOLD_REPETITION: Draw
DRAW_FIVEFOLD_REPETITION: Draw
ODDITY_UNSPECIFIED: Oddity
ODDITY_MISSING_KING: Oddity
ODDITY_CASTLING_RIGHT_DROPPED: Oddity
ODDITY_EN_PASSANT_DROPPED: Oddity
ODDITY_PAWN_ON_BACK_RANK: Oddity
ODDITY_TOO_MUCH_MATERIAL: Oddity
ODDITY_IMPOSSIBLE_CHECK: Oddity
ODDITY_NULL_MOVE: Oddity
COLOR_UNSPECIFIED: Color
COLOR_WHITE: Color
COLOR_BLACK: Color
ROLE_UNSPECIFIED: Role
ROLE_PAWN: Role
ROLE_KNIGHT: Role
ROLE_BISHOP: Role
ROLE_ROOK: Role
ROLE_QUEEN: Role
ROLE_KING: Role
KEYS_UNSPECIFIED: Keys
KEYS_SHORTEST: Keys
KEYS_ALL: Keys
KEYS_ONE: Keys
MATE_STATUS_UNSPECIFIED: MateStatus
MATE_STATUS_FOUND: MateStatus
MATE_STATUS_NONE: MateStatus
MATE_STATUS_UNKNOWN: MateStatus
MATE_STATUS_PROVEN: MateStatus

class EvaluateRequest(_message.Message):
    __slots__ = ("batch_id", "boards", "board_options", "queens", "task_timeout", "skip_cache", "traceparent", "played", "rows_before", "plan_query", "answer_keys")
    BATCH_ID_FIELD_NUMBER: _ClassVar[int]
    BOARDS_FIELD_NUMBER: _ClassVar[int]
    BOARD_OPTIONS_FIELD_NUMBER: _ClassVar[int]
    QUEENS_FIELD_NUMBER: _ClassVar[int]
    TASK_TIMEOUT_FIELD_NUMBER: _ClassVar[int]
    SKIP_CACHE_FIELD_NUMBER: _ClassVar[int]
    TRACEPARENT_FIELD_NUMBER: _ClassVar[int]
    PLAYED_FIELD_NUMBER: _ClassVar[int]
    ROWS_BEFORE_FIELD_NUMBER: _ClassVar[int]
    PLAN_QUERY_FIELD_NUMBER: _ClassVar[int]
    ANSWER_KEYS_FIELD_NUMBER: _ClassVar[int]
    batch_id: int
    boards: _containers.RepeatedScalarFieldContainer[str]
    board_options: BoardOptions
    queens: _containers.RepeatedCompositeFieldContainer[QueensTask]
    task_timeout: _duration_pb2.Duration
    skip_cache: bool
    traceparent: str
    played: _containers.RepeatedScalarFieldContainer[str]
    rows_before: int
    plan_query: str
    answer_keys: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, batch_id: _Optional[int] = ..., boards: _Optional[_Iterable[str]] = ..., board_options: _Optional[_Union[BoardOptions, _Mapping]] = ..., queens: _Optional[_Iterable[_Union[QueensTask, _Mapping]]] = ..., task_timeout: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., skip_cache: bool = ..., traceparent: _Optional[str] = ..., played: _Optional[_Iterable[str]] = ..., rows_before: _Optional[int] = ..., plan_query: _Optional[str] = ..., answer_keys: _Optional[_Iterable[str]] = ...) -> None: ...

class EvaluateResponse(_message.Message):
    __slots__ = ("batch_id", "boards", "queens", "batch_complete", "progress", "batch_index", "error", "games", "plan", "warning")
    BATCH_ID_FIELD_NUMBER: _ClassVar[int]
    BOARDS_FIELD_NUMBER: _ClassVar[int]
    QUEENS_FIELD_NUMBER: _ClassVar[int]
    BATCH_COMPLETE_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    BATCH_INDEX_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    WARNING_FIELD_NUMBER: _ClassVar[int]
    batch_id: int
    boards: _containers.RepeatedCompositeFieldContainer[BoardResults]
    queens: _containers.RepeatedCompositeFieldContainer[QueensResult]
    batch_complete: bool
    progress: Progress
    batch_index: int
    error: TaskError
    games: _containers.RepeatedCompositeFieldContainer[GameResults]
    plan: QueryPlan
    warning: str
    def __init__(self, batch_id: _Optional[int] = ..., boards: _Optional[_Iterable[_Union[BoardResults, _Mapping]]] = ..., queens: _Optional[_Iterable[_Union[QueensResult, _Mapping]]] = ..., batch_complete: bool = ..., progress: _Optional[_Union[Progress, _Mapping]] = ..., batch_index: _Optional[int] = ..., error: _Optional[_Union[TaskError, _Mapping]] = ..., games: _Optional[_Iterable[_Union[GameResults, _Mapping]]] = ..., plan: _Optional[_Union[QueryPlan, _Mapping]] = ..., warning: _Optional[str] = ...) -> None: ...

class QueryPlan(_message.Message):
    __slots__ = ("columns", "request", "boards_per_batch", "is_quick", "needs_history", "tests_errors", "needs_comments")
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    BOARDS_PER_BATCH_FIELD_NUMBER: _ClassVar[int]
    IS_QUICK_FIELD_NUMBER: _ClassVar[int]
    NEEDS_HISTORY_FIELD_NUMBER: _ClassVar[int]
    TESTS_ERRORS_FIELD_NUMBER: _ClassVar[int]
    NEEDS_COMMENTS_FIELD_NUMBER: _ClassVar[int]
    columns: _containers.RepeatedCompositeFieldContainer[ColumnInfo]
    request: EvaluateRequest
    boards_per_batch: int
    is_quick: bool
    needs_history: bool
    tests_errors: bool
    needs_comments: bool
    def __init__(self, columns: _Optional[_Iterable[_Union[ColumnInfo, _Mapping]]] = ..., request: _Optional[_Union[EvaluateRequest, _Mapping]] = ..., boards_per_batch: _Optional[int] = ..., is_quick: bool = ..., needs_history: bool = ..., tests_errors: bool = ..., needs_comments: bool = ...) -> None: ...

class TaskError(_message.Message):
    __slots__ = ("code", "message")
    CODE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    code: ErrorCode
    message: str
    def __init__(self, code: _Optional[_Union[ErrorCode, str]] = ..., message: _Optional[str] = ...) -> None: ...

class Progress(_message.Message):
    __slots__ = ("fraction",)
    FRACTION_FIELD_NUMBER: _ClassVar[int]
    fraction: float
    def __init__(self, fraction: _Optional[float] = ...) -> None: ...

class BoardOptions(_message.Message):
    __slots__ = ("side_to_move", "chess960", "strict", "include_fen", "explain", "mate", "perft_depth", "size", "literal_colors", "columns", "plies", "perft_divide", "no_perft_hash", "typed_columns", "annotations", "conditions", "first_match", "extract", "columns_only", "as_problems")
    SIDE_TO_MOVE_FIELD_NUMBER: _ClassVar[int]
    CHESS960_FIELD_NUMBER: _ClassVar[int]
    STRICT_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_FEN_FIELD_NUMBER: _ClassVar[int]
    EXPLAIN_FIELD_NUMBER: _ClassVar[int]
    MATE_FIELD_NUMBER: _ClassVar[int]
    PERFT_DEPTH_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    LITERAL_COLORS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    PLIES_FIELD_NUMBER: _ClassVar[int]
    PERFT_DIVIDE_FIELD_NUMBER: _ClassVar[int]
    NO_PERFT_HASH_FIELD_NUMBER: _ClassVar[int]
    TYPED_COLUMNS_FIELD_NUMBER: _ClassVar[int]
    ANNOTATIONS_FIELD_NUMBER: _ClassVar[int]
    CONDITIONS_FIELD_NUMBER: _ClassVar[int]
    FIRST_MATCH_FIELD_NUMBER: _ClassVar[int]
    EXTRACT_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_ONLY_FIELD_NUMBER: _ClassVar[int]
    AS_PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    side_to_move: Color
    chess960: bool
    strict: bool
    include_fen: bool
    explain: bool
    mate: MateSearch
    perft_depth: int
    size: Size
    literal_colors: bool
    columns: _containers.RepeatedScalarFieldContainer[Column]
    plies: bool
    perft_divide: bool
    no_perft_hash: bool
    typed_columns: bool
    annotations: bool
    conditions: _containers.RepeatedScalarFieldContainer[str]
    first_match: bool
    extract: bool
    columns_only: bool
    as_problems: bool
    def __init__(self, side_to_move: _Optional[_Union[Color, str]] = ..., chess960: bool = ..., strict: bool = ..., include_fen: bool = ..., explain: bool = ..., mate: _Optional[_Union[MateSearch, _Mapping]] = ..., perft_depth: _Optional[int] = ..., size: _Optional[_Union[Size, _Mapping]] = ..., literal_colors: bool = ..., columns: _Optional[_Iterable[_Union[Column, str]]] = ..., plies: bool = ..., perft_divide: bool = ..., no_perft_hash: bool = ..., typed_columns: bool = ..., annotations: bool = ..., conditions: _Optional[_Iterable[str]] = ..., first_match: bool = ..., extract: bool = ..., columns_only: bool = ..., as_problems: bool = ...) -> None: ...

class Size(_message.Message):
    __slots__ = ("files", "ranks")
    FILES_FIELD_NUMBER: _ClassVar[int]
    RANKS_FIELD_NUMBER: _ClassVar[int]
    files: int
    ranks: int
    def __init__(self, files: _Optional[int] = ..., ranks: _Optional[int] = ...) -> None: ...

class BoardResults(_message.Message):
    __slots__ = ("first_index", "verdicts", "sides_to_move", "legal_move_counts", "details", "columns", "typed_columns", "left_out", "indexes")
    FIRST_INDEX_FIELD_NUMBER: _ClassVar[int]
    VERDICTS_FIELD_NUMBER: _ClassVar[int]
    SIDES_TO_MOVE_FIELD_NUMBER: _ClassVar[int]
    LEGAL_MOVE_COUNTS_FIELD_NUMBER: _ClassVar[int]
    DETAILS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    TYPED_COLUMNS_FIELD_NUMBER: _ClassVar[int]
    LEFT_OUT_FIELD_NUMBER: _ClassVar[int]
    INDEXES_FIELD_NUMBER: _ClassVar[int]
    first_index: int
    verdicts: _containers.RepeatedScalarFieldContainer[Verdict]
    sides_to_move: _containers.RepeatedScalarFieldContainer[Color]
    legal_move_counts: _containers.RepeatedScalarFieldContainer[int]
    details: _containers.RepeatedCompositeFieldContainer[BoardDetail]
    columns: _containers.RepeatedCompositeFieldContainer[TextColumn]
    typed_columns: _containers.RepeatedCompositeFieldContainer[TypedColumn]
    left_out: int
    indexes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, first_index: _Optional[int] = ..., verdicts: _Optional[_Iterable[_Union[Verdict, str]]] = ..., sides_to_move: _Optional[_Iterable[_Union[Color, str]]] = ..., legal_move_counts: _Optional[_Iterable[int]] = ..., details: _Optional[_Iterable[_Union[BoardDetail, _Mapping]]] = ..., columns: _Optional[_Iterable[_Union[TextColumn, _Mapping]]] = ..., typed_columns: _Optional[_Iterable[_Union[TypedColumn, _Mapping]]] = ..., left_out: _Optional[int] = ..., indexes: _Optional[_Iterable[int]] = ...) -> None: ...

class GameResults(_message.Message):
    __slots__ = ("index", "plies", "complete")
    INDEX_FIELD_NUMBER: _ClassVar[int]
    PLIES_FIELD_NUMBER: _ClassVar[int]
    COMPLETE_FIELD_NUMBER: _ClassVar[int]
    index: int
    plies: BoardResults
    complete: bool
    def __init__(self, index: _Optional[int] = ..., plies: _Optional[_Union[BoardResults, _Mapping]] = ..., complete: bool = ...) -> None: ...

class TextColumn(_message.Message):
    __slots__ = ("column", "lines")
    COLUMN_FIELD_NUMBER: _ClassVar[int]
    LINES_FIELD_NUMBER: _ClassVar[int]
    column: Column
    lines: str
    def __init__(self, column: _Optional[_Union[Column, str]] = ..., lines: _Optional[str] = ...) -> None: ...

class TypedColumn(_message.Message):
    __slots__ = ("column", "buffers")
    COLUMN_FIELD_NUMBER: _ClassVar[int]
    BUFFERS_FIELD_NUMBER: _ClassVar[int]
    column: Column
    buffers: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, column: _Optional[_Union[Column, str]] = ..., buffers: _Optional[_Iterable[bytes]] = ...) -> None: ...

class BoardDetail(_message.Message):
    __slots__ = ("index", "error", "draws", "oddities", "fen", "explanation", "mate", "perft_nodes", "lone_king", "divide", "annotation", "unmatched")
    INDEX_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    DRAWS_FIELD_NUMBER: _ClassVar[int]
    ODDITIES_FIELD_NUMBER: _ClassVar[int]
    FEN_FIELD_NUMBER: _ClassVar[int]
    EXPLANATION_FIELD_NUMBER: _ClassVar[int]
    MATE_FIELD_NUMBER: _ClassVar[int]
    PERFT_NODES_FIELD_NUMBER: _ClassVar[int]
    LONE_KING_FIELD_NUMBER: _ClassVar[int]
    DIVIDE_FIELD_NUMBER: _ClassVar[int]
    ANNOTATION_FIELD_NUMBER: _ClassVar[int]
    UNMATCHED_FIELD_NUMBER: _ClassVar[int]
    index: int
    error: TaskError
    draws: _containers.RepeatedScalarFieldContainer[Draw]
    oddities: _containers.RepeatedScalarFieldContainer[Oddity]
    fen: str
    explanation: Explanation
    mate: MateResult
    perft_nodes: int
    lone_king: bool
    divide: _containers.RepeatedCompositeFieldContainer[MoveCount]
    annotation: Annotation
    unmatched: bool
    def __init__(self, index: _Optional[int] = ..., error: _Optional[_Union[TaskError, _Mapping]] = ..., draws: _Optional[_Iterable[_Union[Draw, str]]] = ..., oddities: _Optional[_Iterable[_Union[Oddity, str]]] = ..., fen: _Optional[str] = ..., explanation: _Optional[_Union[Explanation, _Mapping]] = ..., mate: _Optional[_Union[MateResult, _Mapping]] = ..., perft_nodes: _Optional[int] = ..., lone_king: bool = ..., divide: _Optional[_Iterable[_Union[MoveCount, _Mapping]]] = ..., annotation: _Optional[_Union[Annotation, _Mapping]] = ..., unmatched: bool = ...) -> None: ...

class Annotation(_message.Message):
    __slots__ = ("comment", "clock_seconds", "eval")
    COMMENT_FIELD_NUMBER: _ClassVar[int]
    CLOCK_SECONDS_FIELD_NUMBER: _ClassVar[int]
    EVAL_FIELD_NUMBER: _ClassVar[int]
    comment: str
    clock_seconds: float
    eval: str
    def __init__(self, comment: _Optional[str] = ..., clock_seconds: _Optional[float] = ..., eval: _Optional[str] = ...) -> None: ...

class MoveCount(_message.Message):
    __slots__ = ("move", "nodes")
    MOVE_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    move: Move
    nodes: int
    def __init__(self, move: _Optional[_Union[Move, _Mapping]] = ..., nodes: _Optional[int] = ...) -> None: ...

class Piece(_message.Message):
    __slots__ = ("color", "role", "square", "attacks")
    COLOR_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    SQUARE_FIELD_NUMBER: _ClassVar[int]
    ATTACKS_FIELD_NUMBER: _ClassVar[int]
    color: Color
    role: Role
    square: str
    attacks: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, color: _Optional[_Union[Color, str]] = ..., role: _Optional[_Union[Role, str]] = ..., square: _Optional[str] = ..., attacks: _Optional[_Iterable[str]] = ...) -> None: ...

class Move(_message.Message):
    __slots__ = ("uci", "san")
    UCI_FIELD_NUMBER: _ClassVar[int]
    SAN_FIELD_NUMBER: _ClassVar[int]
    uci: str
    san: str
    def __init__(self, uci: _Optional[str] = ..., san: _Optional[str] = ...) -> None: ...

class Explanation(_message.Message):
    __slots__ = ("pieces", "checkers", "pinned", "king_escapes", "legal_moves")
    PIECES_FIELD_NUMBER: _ClassVar[int]
    CHECKERS_FIELD_NUMBER: _ClassVar[int]
    PINNED_FIELD_NUMBER: _ClassVar[int]
    KING_ESCAPES_FIELD_NUMBER: _ClassVar[int]
    LEGAL_MOVES_FIELD_NUMBER: _ClassVar[int]
    pieces: _containers.RepeatedCompositeFieldContainer[Piece]
    checkers: _containers.RepeatedScalarFieldContainer[str]
    pinned: _containers.RepeatedScalarFieldContainer[str]
    king_escapes: _containers.RepeatedScalarFieldContainer[str]
    legal_moves: _containers.RepeatedCompositeFieldContainer[Move]
    def __init__(self, pieces: _Optional[_Iterable[_Union[Piece, _Mapping]]] = ..., checkers: _Optional[_Iterable[str]] = ..., pinned: _Optional[_Iterable[str]] = ..., king_escapes: _Optional[_Iterable[str]] = ..., legal_moves: _Optional[_Iterable[_Union[Move, _Mapping]]] = ...) -> None: ...

class MateSearch(_message.Message):
    __slots__ = ("max_moves", "keys", "defending", "any_mate", "solution", "variations")
    MAX_MOVES_FIELD_NUMBER: _ClassVar[int]
    KEYS_FIELD_NUMBER: _ClassVar[int]
    DEFENDING_FIELD_NUMBER: _ClassVar[int]
    ANY_MATE_FIELD_NUMBER: _ClassVar[int]
    SOLUTION_FIELD_NUMBER: _ClassVar[int]
    VARIATIONS_FIELD_NUMBER: _ClassVar[int]
    max_moves: int
    keys: Keys
    defending: bool
    any_mate: bool
    solution: bool
    variations: bool
    def __init__(self, max_moves: _Optional[int] = ..., keys: _Optional[_Union[Keys, str]] = ..., defending: bool = ..., any_mate: bool = ..., solution: bool = ..., variations: bool = ...) -> None: ...

class MateResult(_message.Message):
    __slots__ = ("status", "mate_in", "keys", "line", "none_within", "mate_within", "solution", "variations")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    MATE_IN_FIELD_NUMBER: _ClassVar[int]
    KEYS_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    NONE_WITHIN_FIELD_NUMBER: _ClassVar[int]
    MATE_WITHIN_FIELD_NUMBER: _ClassVar[int]
    SOLUTION_FIELD_NUMBER: _ClassVar[int]
    VARIATIONS_FIELD_NUMBER: _ClassVar[int]
    status: MateStatus
    mate_in: int
    keys: _containers.RepeatedCompositeFieldContainer[Move]
    line: _containers.RepeatedCompositeFieldContainer[Move]
    none_within: int
    mate_within: int
    solution: str
    variations: _containers.RepeatedCompositeFieldContainer[Variation]
    def __init__(self, status: _Optional[_Union[MateStatus, str]] = ..., mate_in: _Optional[int] = ..., keys: _Optional[_Iterable[_Union[Move, _Mapping]]] = ..., line: _Optional[_Iterable[_Union[Move, _Mapping]]] = ..., none_within: _Optional[int] = ..., mate_within: _Optional[int] = ..., solution: _Optional[str] = ..., variations: _Optional[_Iterable[_Union[Variation, _Mapping]]] = ...) -> None: ...

class Variation(_message.Message):
    __slots__ = ("depth", "defence", "answer")
    DEPTH_FIELD_NUMBER: _ClassVar[int]
    DEFENCE_FIELD_NUMBER: _ClassVar[int]
    ANSWER_FIELD_NUMBER: _ClassVar[int]
    depth: int
    defence: Move
    answer: Move
    def __init__(self, depth: _Optional[int] = ..., defence: _Optional[_Union[Move, _Mapping]] = ..., answer: _Optional[_Union[Move, _Mapping]] = ...) -> None: ...

class QueensTask(_message.Message):
    __slots__ = ("n", "placed", "blocked", "count", "list", "any")
    N_FIELD_NUMBER: _ClassVar[int]
    PLACED_FIELD_NUMBER: _ClassVar[int]
    BLOCKED_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    LIST_FIELD_NUMBER: _ClassVar[int]
    ANY_FIELD_NUMBER: _ClassVar[int]
    n: int
    placed: _containers.RepeatedCompositeFieldContainer[Cell]
    blocked: _containers.RepeatedCompositeFieldContainer[Cell]
    count: QueensCount
    list: QueensList
    any: QueensAny
    def __init__(self, n: _Optional[int] = ..., placed: _Optional[_Iterable[_Union[Cell, _Mapping]]] = ..., blocked: _Optional[_Iterable[_Union[Cell, _Mapping]]] = ..., count: _Optional[_Union[QueensCount, _Mapping]] = ..., list: _Optional[_Union[QueensList, _Mapping]] = ..., any: _Optional[_Union[QueensAny, _Mapping]] = ...) -> None: ...

class QueensCount(_message.Message):
    __slots__ = ("unique", "shard")
    UNIQUE_FIELD_NUMBER: _ClassVar[int]
    SHARD_FIELD_NUMBER: _ClassVar[int]
    unique: bool
    shard: Shard
    def __init__(self, unique: bool = ..., shard: _Optional[_Union[Shard, _Mapping]] = ...) -> None: ...

class QueensList(_message.Message):
    __slots__ = ("page_size", "start_after")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    START_AFTER_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    start_after: Solution
    def __init__(self, page_size: _Optional[int] = ..., start_after: _Optional[_Union[Solution, _Mapping]] = ...) -> None: ...

class QueensAny(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Cell(_message.Message):
    __slots__ = ("row", "column")
    ROW_FIELD_NUMBER: _ClassVar[int]
    COLUMN_FIELD_NUMBER: _ClassVar[int]
    row: int
    column: int
    def __init__(self, row: _Optional[int] = ..., column: _Optional[int] = ...) -> None: ...

class Shard(_message.Message):
    __slots__ = ("index", "count", "scheme")
    INDEX_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    SCHEME_FIELD_NUMBER: _ClassVar[int]
    index: int
    count: int
    scheme: str
    def __init__(self, index: _Optional[int] = ..., count: _Optional[int] = ..., scheme: _Optional[str] = ...) -> None: ...

class QueensResult(_message.Message):
    __slots__ = ("index", "n", "error", "solution_count", "unique_count", "solutions", "shard_scheme", "cached", "more_solutions", "conflict")
    INDEX_FIELD_NUMBER: _ClassVar[int]
    N_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    SOLUTION_COUNT_FIELD_NUMBER: _ClassVar[int]
    UNIQUE_COUNT_FIELD_NUMBER: _ClassVar[int]
    SOLUTIONS_FIELD_NUMBER: _ClassVar[int]
    SHARD_SCHEME_FIELD_NUMBER: _ClassVar[int]
    CACHED_FIELD_NUMBER: _ClassVar[int]
    MORE_SOLUTIONS_FIELD_NUMBER: _ClassVar[int]
    CONFLICT_FIELD_NUMBER: _ClassVar[int]
    index: int
    n: int
    error: TaskError
    solution_count: int
    unique_count: int
    solutions: _containers.RepeatedCompositeFieldContainer[Solution]
    shard_scheme: str
    cached: bool
    more_solutions: bool
    conflict: _containers.RepeatedCompositeFieldContainer[Cell]
    def __init__(self, index: _Optional[int] = ..., n: _Optional[int] = ..., error: _Optional[_Union[TaskError, _Mapping]] = ..., solution_count: _Optional[int] = ..., unique_count: _Optional[int] = ..., solutions: _Optional[_Iterable[_Union[Solution, _Mapping]]] = ..., shard_scheme: _Optional[str] = ..., cached: bool = ..., more_solutions: bool = ..., conflict: _Optional[_Iterable[_Union[Cell, _Mapping]]] = ...) -> None: ...

class Solution(_message.Message):
    __slots__ = ("columns",)
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    columns: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, columns: _Optional[_Iterable[int]] = ...) -> None: ...

class GetInfoRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetInfoResponse(_message.Message):
    __slots__ = ("version", "kernel", "threads", "limits", "progress_interval", "columns")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    KERNEL_FIELD_NUMBER: _ClassVar[int]
    THREADS_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_INTERVAL_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    version: str
    kernel: str
    threads: int
    limits: Limits
    progress_interval: _duration_pb2.Duration
    columns: _containers.RepeatedCompositeFieldContainer[ColumnInfo]
    def __init__(self, version: _Optional[str] = ..., kernel: _Optional[str] = ..., threads: _Optional[int] = ..., limits: _Optional[_Union[Limits, _Mapping]] = ..., progress_interval: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., columns: _Optional[_Iterable[_Union[ColumnInfo, _Mapping]]] = ...) -> None: ...

class ColumnInfo(_message.Message):
    __slots__ = ("column", "name", "type", "meaning")
    COLUMN_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    MEANING_FIELD_NUMBER: _ClassVar[int]
    column: Column
    name: str
    type: str
    meaning: str
    def __init__(self, column: _Optional[_Union[Column, str]] = ..., name: _Optional[str] = ..., type: _Optional[str] = ..., meaning: _Optional[str] = ...) -> None: ...

class Limits(_message.Message):
    __slots__ = ("max_message_bytes", "max_batch_tasks", "max_task_time", "max_queens", "max_board_bytes", "max_mate_moves", "max_perft_depth", "max_streams", "max_connections", "max_memory_mib", "table_pieces")
    MAX_MESSAGE_BYTES_FIELD_NUMBER: _ClassVar[int]
    MAX_BATCH_TASKS_FIELD_NUMBER: _ClassVar[int]
    MAX_TASK_TIME_FIELD_NUMBER: _ClassVar[int]
    MAX_QUEENS_FIELD_NUMBER: _ClassVar[int]
    MAX_BOARD_BYTES_FIELD_NUMBER: _ClassVar[int]
    MAX_MATE_MOVES_FIELD_NUMBER: _ClassVar[int]
    MAX_PERFT_DEPTH_FIELD_NUMBER: _ClassVar[int]
    MAX_STREAMS_FIELD_NUMBER: _ClassVar[int]
    MAX_CONNECTIONS_FIELD_NUMBER: _ClassVar[int]
    MAX_MEMORY_MIB_FIELD_NUMBER: _ClassVar[int]
    TABLE_PIECES_FIELD_NUMBER: _ClassVar[int]
    max_message_bytes: int
    max_batch_tasks: int
    max_task_time: _duration_pb2.Duration
    max_queens: int
    max_board_bytes: int
    max_mate_moves: int
    max_perft_depth: int
    max_streams: int
    max_connections: int
    max_memory_mib: int
    table_pieces: int
    def __init__(self, max_message_bytes: _Optional[int] = ..., max_batch_tasks: _Optional[int] = ..., max_task_time: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., max_queens: _Optional[int] = ..., max_board_bytes: _Optional[int] = ..., max_mate_moves: _Optional[int] = ..., max_perft_depth: _Optional[int] = ..., max_streams: _Optional[int] = ..., max_connections: _Optional[int] = ..., max_memory_mib: _Optional[int] = ..., table_pieces: _Optional[int] = ...) -> None: ...
